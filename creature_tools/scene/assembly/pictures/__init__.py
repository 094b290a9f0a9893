"""Still pictures of characters and parts, drawn with numpy alone."""

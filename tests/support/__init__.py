"""Code that several test files share. Import it as `support.<module>`."""

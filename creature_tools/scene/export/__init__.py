"""Files for engines. Blender's exporters write the meshes and the skeleton, and the clips are added from arrays."""

"""Finding a board in a picture, for the mapper and the camera. It needs numpy and OpenCV, and does no I/O."""

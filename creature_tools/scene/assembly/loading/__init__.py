"""Reads each mesh file once, into data that all characters share."""

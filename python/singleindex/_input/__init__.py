"""Reads and checks what the user passes."""

"""The ``mlfound`` command. It knows notebooks as files, and no mathematics."""

"""What both papers need. Only ``common.nn`` imports TensorFlow."""

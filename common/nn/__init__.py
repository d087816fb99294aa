"""The Keras and TensorFlow parts that every model shares."""

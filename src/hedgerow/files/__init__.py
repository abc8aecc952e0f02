"""Tables, presence matrices, the packed store and saved documents."""

"""The pure rules that every stream obeys, whatever it is about."""

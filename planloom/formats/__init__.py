"""How pages write dates. A locale's formats override those in the settings."""

"""The frame of the tenant admin site and the operator console. Each app brings its own pages."""

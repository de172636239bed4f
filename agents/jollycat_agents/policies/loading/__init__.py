"""From what a user brings (a spec, a file, a model or code) to a policy."""

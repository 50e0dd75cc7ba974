"""A small, real Prolog. It knows no probability."""

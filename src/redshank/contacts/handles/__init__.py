"""Accounts on other platforms, however they are named or spelled."""

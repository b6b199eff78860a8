from vendors.service import new_user, service  # noqa: F401

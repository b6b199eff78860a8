"""A deferred, physically based renderer: geometry is traced once, then shaded with any material."""

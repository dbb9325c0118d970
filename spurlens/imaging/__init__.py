"""Pictures, the regions of objects in them, and alterations of them."""

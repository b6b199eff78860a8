"""Made-up shapes, lights, materials and cameras, from which photos are made up."""

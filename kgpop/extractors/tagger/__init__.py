"""The tagger: one pass of a small encoder answers every class-property query."""

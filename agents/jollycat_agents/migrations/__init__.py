"""All that reads what an earlier release stored, and turns it into what this one stores."""

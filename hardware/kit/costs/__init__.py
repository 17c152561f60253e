"""What a build costs in money, work and current."""

// The least that a Node program can cost.

"""`show --since`: what each role's model sees in the work tree, against what it saw at a commit."""

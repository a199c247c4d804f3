"""What a grade is: stored results, manual marks and policy, and what needs a person."""

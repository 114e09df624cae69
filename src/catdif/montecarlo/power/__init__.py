"""How many focal examinees a review needs: logs are generated at several sizes, and each is screened."""

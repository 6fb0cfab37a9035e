"""Would the verdicts hold with other rows, or without one of the explainers?"""

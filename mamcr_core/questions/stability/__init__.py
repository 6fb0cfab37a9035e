"""Would the findings hold with other rows, or without one of the explainers?"""

"""The search for the ends of the ranges: the good models that rely most and least on each feature.

An end at ε is the largest or smallest share θ_j over the models whose gap is at most ε. The search moves a fit β along
straight paths β + t δ, and keeps the furthest good model of each at every ε.

1. `ends` chooses the aims, and the fit that each path starts from.
2. `steering` finds each direction δ, in the quadratic model of the loss (`models.ellipsoid`).
3. `following` scores pushes t along it on held-out rows.
4. `ends` explains two steps of each path.

What is saved of a path is `findings.paths.Path`, and `findings.steps` reads the ranges off those at any ε.
"""

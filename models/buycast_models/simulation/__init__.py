"""Simulated data for the demo, the tests and the benchmarks. The same arguments give the same rows."""

from buycast_models.simulation.audiences import audience_tgi
from buycast_models.simulation.posts import social_posts
from buycast_models.simulation.shop import shop_events

__all__ = ["audience_tgi", "shop_events", "social_posts"]

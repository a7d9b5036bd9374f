"""Tools for research: explain one score, and measure and compare many."""

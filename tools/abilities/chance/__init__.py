"""Coins, dice and random numbers."""

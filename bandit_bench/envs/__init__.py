"""Environments keep the truth. A policy gets contexts and the chosen arm's reward, nothing more."""

"""NVIDIA's Nemotron VoiceChat 11B: one model that listens, speaks and calls tools."""

"""The checks that agents.py runs. Each module lists its checks in CHECKS, by the agent's command."""

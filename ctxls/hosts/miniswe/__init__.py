"""This package reads the trajectories that mini-swe-agent saves. That host has no hooks."""

from ctxls.hosts import Host

HOST = Host("mini-swe-agent", api="openai")

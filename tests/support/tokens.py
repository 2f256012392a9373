"""Real tokens with their end brought forward."""

import time

import jwt

from tenants.sealing import derived_keys


def claims_of(token):
    return jwt.decode(token, derived_keys("tokens")[0], ["HS256"])


def expiring(token, seconds):
    return jwt.encode({**claims_of(token), "exp": int(time.time()) + seconds}, derived_keys("tokens")[0])

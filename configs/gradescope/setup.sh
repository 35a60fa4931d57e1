#!/usr/bin/env bash
# extractlab needs Python 3.11 or newer, and no packages.
set -e
python3 -c 'import tomllib' 2>/dev/null && exit
apt-get update
apt-get install -y python3.11

#!/usr/bin/env bash
# The program carries its own loader and libraries, so there is nothing to install.
set -eu
chmod +x "$(dirname "$0")/lib/loader"

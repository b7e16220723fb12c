# Sourced by the scripts. Moves to the repository's root, and provides Node and the npm packages.
source "$(dirname "${BASH_SOURCE[0]}")/base.sh"
source scripts/lib/node.sh
source scripts/lib/packages.sh

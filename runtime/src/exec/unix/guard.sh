# Input: a line with the group's id, and one more once the group has ended. It stops short only if the host has died.
# Arguments: tenths of a second from TERM to KILL, and on Linux the pattern of the mark.
trap '' HUP INT TERM
cd /
read -r group || exit
read -r _ && exit

# Succeeds if anything was there. A group that was once seen empty is forgotten, since its id is free again.
signal_all() {
  [ "$group" ] && kill -s "$1" -- "-$group" || group=
  found=$group
  for limits in ${mark:+$(grep -lE "$mark" /proc/[0-9]*/limits)}; do
    folder=${limits%/limits}
    read -r stat < "$folder/stat" && grep -qE "$mark" "$limits" || continue
    set -- "$1" ${stat##*) }
    [ "$2" != Z ] && [ "$4" != "$group" ] && kill -s "$1" "${folder#/proc/}" && found=yes
  done
  [ "$found" ]
}

tenths=$1 mark=$2
signal_all TERM
while [ $((tenths -= 1)) -ge 0 ] && signal_all 0; do sleep 0.1; done
for _ in 1 2 3 4 5; do signal_all KILL || exit; done

#!/bin/sh
# Usage: fetch_data.sh BASE_URL DIGESTS FOLDER
# Fetches each file that DIGESTS lists. Only a file with the right digest gets its name in FOLDER.
set -eu
base=$1 digests=$2 folder=$3

has_digest() {
  [ -f "$1" ] && [ "$(sha256sum < "$1" | cut -d ' ' -f 1)" = "$2" ]
}

mkdir -p "$folder"
while read -r digest name; do
  has_digest "$folder/$name" "$digest" && continue
  # scene-train.arff lives in scene/, and tmc2007-500.xml in tmc2007/.
  url="$base/${name%%[-.]*}/$name"
  partial="$folder/$name.part"
  echo "fetching $name"
  if ! curl --fail --silent --show-error --location --output "$partial" "$url"; then
    rm -f "$partial"
    echo "could not fetch $url" >&2
    exit 1
  elif ! has_digest "$partial" "$digest"; then
    rm -f "$partial"
    echo "$url does not have the expected digest" >&2
    exit 1
  fi
  mv "$partial" "$folder/$name"
done < "$digests"
echo "The data sets are in $folder."

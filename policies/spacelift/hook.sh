#!/bin/sh
# Runs willjoin in the project root of a Spacelift run.
#
#   hook.sh before-plan   prints the diagnosis, and fails on errors
#   hook.sh after-plan    checks again with the plan's values, and leaves the decision to the policy
#   hook.sh locate        prints the path of the binary
#
# The binary is WILLJOIN_BINARY, or is downloaded from WILLJOIN_URL and held to WILLJOIN_SHA256, or is on PATH.
set -u

report=willjoin.custom.spacelift.json

fail() {
	echo "willjoin: $1" >&2
	exit 2
}

has_checksum() {
	[ -f "$1" ] && [ "$(sha256sum <"$1" | cut -d ' ' -f 1)" = "$checksum" ]
}

locate() {
	if [ -n "${WILLJOIN_BINARY:-}" ]; then
		[ -f "$WILLJOIN_BINARY" ] && [ -x "$WILLJOIN_BINARY" ] || fail "WILLJOIN_BINARY is not an executable file"
		case $WILLJOIN_BINARY in
		/*) echo "$WILLJOIN_BINARY" ;;
		*) echo "$PWD/$WILLJOIN_BINARY" ;;
		esac
	elif [ -n "${WILLJOIN_URL:-}" ]; then
		checksum=$(printf %s "${WILLJOIN_SHA256:-}" | tr A-F a-f)
		printf '%s\n' "$checksum" | grep -Eqx '[0-9a-f]{64}' || fail "WILLJOIN_URL needs WILLJOIN_SHA256, as 64 hex digits"
		binary=${TMPDIR:-/tmp}/willjoin-$checksum
		if ! has_checksum "$binary"; then
			download=$(mktemp "$binary.XXXXXX") || exit 2
			trap 'rm -f "$download"' EXIT
			# The address may hold a token, and so is not repeated.
			curl --fail --silent --show-error --location --max-time 300 --output "$download" --url "$WILLJOIN_URL" ||
				fail "the download from WILLJOIN_URL failed"
			has_checksum "$download" || fail "the download does not match WILLJOIN_SHA256"
			chmod +x "$download" && mv "$download" "$binary" || exit 2
		fi
		echo "$binary"
	else
		command -v willjoin || fail "set WILLJOIN_BINARY, or WILLJOIN_URL and WILLJOIN_SHA256"
	fi
}

check() {
	binary=$(locate) || exit 2
	"$binary" check --project . --output "json=$report" "$@"
}

after_plan() {
	if [ -f spacelift.plan.json ]; then
		check --plan spacelift.plan.json
	elif [ -f spacelift.plan ]; then
		# Only the tool that made a plan can show it. Its JSON holds secrets, and so is not written to a file.
		for tool in terraform tofu; do
			if plan=$(env -u TF_CLI_ARGS "$tool" show -json spacelift.plan 2>/dev/null); then
				printf '%s\n' "$plan" | check --plan -
				return
			fi
		done
		fail "neither terraform nor tofu can show spacelift.plan"
	elif [ -f Pulumi.yaml ] || [ -f Pulumi.yml ]; then
		check
	else
		fail "there is no spacelift.plan here"
	fi
}

# With no report the policy denies, so one from earlier, or from the repository, must not stay.
case ${1:-} in
before-plan) rm -f "$report" && check ;;
after-plan)
	rm -f "$report" || exit 2
	(after_plan)
	exit 0
	;;
locate) locate ;;
*) fail "usage: hook.sh before-plan | after-plan | locate" ;;
esac

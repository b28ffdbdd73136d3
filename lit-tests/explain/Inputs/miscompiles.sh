# Succeeds if a compiler that takes one logarithm for another changes what the module in $1 computes.
sed 's/stablehlo\.log_plus_one /stablehlo.log /' "$1" >"$1.compiled"
hlo-opt "$1" --equivalent-to="$1.compiled" 2>&1 | grep -q 'differs in'

#!/usr/bin/env bash
# Usage: examples/questions.sh [--update] [NUMBER...]
#
# Measures the answers of docs/questions.md: all twelve, or those named. --update puts them into that page in place of
# printing them. Needs jq. HCASIM names the program, if it is not the one in build/bin.
# shellcheck disable=SC2016  # The dollar signs in single quotes are jq's.
set -euo pipefail
shopt -s inherit_errexit
root=$(dirname "$0")/..
hcasim=${HCASIM:-$root/build/bin/hcasim}

# table COLUMNS ARGUMENT...: shows a comparison, with one row for each mode. COLUMNS is a jq object over a result.
table() {
  echo "\$ hcasim compare ${*:2}"
  "$hcasim" compare "${@:2}" --json | jq -r "def columns: {mode} + $1;"'
    def short: if type == "number" then (if fabs < 100 then (. * 10 | round) / 10 else round end) else . end;
    [.results[] | columns] | [(.[0] | keys_unsorted), (.[] | map(short | tostring))]
    | (transpose | map(map(length) | max)) as $widths
    | .[] | [to_entries[] | (" " * ($widths[.key] - (.value | length)) // "") as $gap
             | if .key == 0 then .value + $gap else $gap + .value end] | join("  ")'
  echo
}

# flip CLAIM TEST PARAMETER LOW HIGH UNIT ARGUMENT...: bisects, to within 2%, for the value at which TEST changes.
# TEST is a jq condition on the list of results.
flip() {
  local claim=$1 test=$2 parameter=$3 low=$4 high=$5 unit=$6 arguments=("${@:7}") at_low at_high at_middle middle
  holds() { "$hcasim" compare "${arguments[@]}" --no-ranges --set "$parameter=$1$unit" --json | jq ".results | $test"; }
  at_low=$(holds "$low")
  at_high=$(holds "$high")
  printf '%s:\n  ' "$claim"
  if [[ $at_low == "$at_high" ]]; then
    echo "$at_low at both ends of $parameter = $low to $high $unit"
    return
  fi
  for _ in {1..8}; do
    middle=$(jq -n "$low * $high | sqrt")
    at_middle=$(holds "$middle")
    if [[ $at_middle == "$at_low" ]]; then low=$middle; else high=$middle; fi
  done
  jq -nr --arg side "$([[ $at_low == true ]] && echo below || echo above)" --arg unit "$unit" --arg name "$parameter" \
    --arg now "$("$hcasim" list params | awk -v name="$parameter" '$1 == name { print $2 }')" "($low * $high | sqrt)"' as $value
    | (pow(10; 1 - ($value | log10 | floor))) as $scale
    | "true while \($name) is \($side) \(($value * $scale | round) / $scale * 1000 | round / 1000) \($unit) (it is \($now))"'
}

speed='{"MB/s": .throughput_mb_s, "mean us": .latency_us.mean, "CPU us/IO": .cpu_us_per_io}'
rate='{"MB/s": .throughput_mb_s, bottleneck}'
alone=(--depth 1 --ios 200)
loaded=(--ios 1000)

question_1() {
  local call='(.commands.SYNC_TPT // .commands.HW2SW_MPT).mean_us' modes=(--modes 'fmr,fmr_hw2sw')
  local busy=(--ios 200 --pace recorded --set workload.interval=400us --size 4KiB --set background.depth=2)
  table "{\"call us\": $call}" "${modes[@]}" "${alone[@]}"
  table "{\"call us\": $call, \"neighbour's loss %\": (.background.slowdown * 100)}" "${modes[@]}" "${busy[@]}"
  flip 'Alone, HW2SW_MPT takes longer' "map($call) | .[1] > .[0]" firmware.HW2SW_MPT.base 1 200 us "${modes[@]}" "${alone[@]}"
  flip 'With traffic, HW2SW_MPT takes longer' "map($call) | .[1] > .[0]" firmware.HW2SW_MPT.base 1 200 us "${modes[@]}" "${busy[@]}"
  flip 'SYNC_TPT costs the neighbour under 5 points more' 'map(.background.slowdown) | .[0] - .[1] < 0.05' \
    tpt.sync_stall 0.5 200 us "${modes[@]}" "${busy[@]}"
}

question_2() {
  local share='(.commands.SYNC_TPT | (.phases_us.interrupt + .phases_us.wake) / .mean_us * 100)'
  local columns="(.commands.SYNC_TPT | {\"SYNC_TPT us\": .mean_us} + .phases_us) + {\"interrupt+wake %\": $share}"
  table "$columns" --modes fmr,fmr:driver.poll_commands=true "${alone[@]}"
  table "$columns" --modes fmr "${loaded[@]}"
  flip 'Alone, that wait is under half of the call' ".[0] | $share < 50" firmware.SYNC_TPT.base 1 200 us --modes fmr "${alone[@]}"
}

question_3() {
  local modes=(--modes 'reg_phys_mr,reg_direct')
  table '{"register us": .breakdown_us.register, "mean us": .latency_us.mean}' "${modes[@]}" "${alone[@]}"
  table "$rate" "${modes[@]}" "${loaded[@]}"
  flip 'It gains over 10% under load' 'map(.throughput_mb_s) | .[1] > 1.1 * .[0]' firmware.WRITE_MTT.base 1 200 us "${modes[@]}" "${loaded[@]}"
}

question_4() {
  local modes=(--modes 'reg_phys_mr,fmr_hw2sw,fmr') under_half='map(.throughput_mb_s) | (.[1] - .[0]) / (.[2] - .[0]) < 0.5'
  table "$speed" "${modes[@]}" "${alone[@]}"
  table "$rate" "${modes[@]}" "${loaded[@]}"
  flip 'Alone, it has under half of the gain' "$under_half" firmware.WRITE_MTT.base 1 1000 us "${modes[@]}" "${alone[@]}"
  flip 'Under load, it has under half of the gain' "$under_half" firmware.HW2SW_MPT.base 1 200 us "${modes[@]}" "${loaded[@]}"
}

question_5() {
  local batch=fmr_pool:fmr_pool.watermark small=(--size 4KiB --ios 2000 --set fmr.max_remaps=1)
  local columns='{"MB/s": .throughput_mb_s, SYNC_TPTs: (.commands.SYNC_TPT.count // 0),
                  "linger mean us": .safety.linger_us_mean, "linger max us": .safety.linger_us_max}'
  table "$columns" --modes "fmr,$batch=1,$batch=8,$batch=128" "${small[@]}" --depth 1
  table "$columns" --modes "fmr,$batch=1,$batch=8,$batch=128" "${small[@]}"
  table "$columns" --modes fmr_pool --size 4KiB --ios 20000
  flip 'Under load, a watermark of 128 gains under 10% over one of 1' 'map(.throughput_mb_s) | .[1] < 1.1 * .[0]' \
    firmware.SYNC_TPT.base 1 200 us --modes "$batch=1,$batch=128" "${small[@]}"
}

question_6() {
  local columns='{"MB/s": .throughput_mb_s, "binds/IO": (.counters.binds / .ios), "fence stalls": .counters.fence_stalls}'
  local contiguous=(--set workload.layout=contiguous) unflushed=(--modes 'fmr,mw:bind.dma_flush=0')
  table "$columns" --modes fmr,mw,mw:bind.implicit_fence=none,mw:bind.implicit_fence=all,mw:bind.dma_flush=0,all_physical "${loaded[@]}"
  table "$columns" --modes fmr,mw "${loaded[@]}" "${contiguous[@]}"
  flip 'Scattered, even with no flush, windows have under half the rate' 'map(.throughput_mb_s) | .[1] < 0.5 * .[0]' \
    bind.execute 0.1 50 us "${unflushed[@]}" "${loaded[@]}"
  flip 'Contiguous, windows are within 5% of FMRs' 'map(.throughput_mb_s) | .[1] > 0.95 * .[0]' \
    bind.dma_flush 0.1 50 us --modes fmr,mw "${loaded[@]}" "${contiguous[@]}"
}

question_7() {
  table '{"MB/s": .throughput_mb_s, "CPU us/IO": .cpu_us_per_io, "linger max us": .safety.linger_us_max}' \
    --modes mw,mw_prebound,mw_prebound:mw_prebound.resident_share=1,bounce,fmr "${loaded[@]}"
  flip 'They beat a bind for each I/O' 'map(.throughput_mb_s) | .[1] > .[0]' host.copy_rate 20 4000 MB/s --modes mw,mw_prebound "${loaded[@]}"
  flip 'With the copy, they lose to FMRs by over 5%' 'map(.throughput_mb_s) | .[1] < 0.95 * .[0]' host.memory_rate 500 50000 MB/s \
    --modes fmr,mw_prebound "${loaded[@]}"
}

question_8() {
  local modes=(--modes 'fmr,frwr:frwr.wait_invalidate=true,frwr') columns="$speed + {\"linger max us\": .safety.linger_us_max}"
  table "$columns" "${modes[@]}" "${alone[@]}"
  table "$columns" "${modes[@]}" "${loaded[@]}" --size 4KiB
  flip 'Alone, waiting for the CQE is quicker than unmap' 'map(.latency_us.mean) | .[1] < .[0]' fast_register.invalidate 0.1 200 us \
    "${modes[@]}" "${alone[@]}"
}

question_9() {
  local cure=pin_cache:pin_cache.coherence churn=(mpi --ios 2000 --set workload.remap_share=0.1)
  table '{"MB/s": .throughput_mb_s, "CPU us/IO": .cpu_us_per_io, "pinned MiB": (.pinned_bytes_max / 1048576),
          "reserved MiB": (.reserved_address_bytes_max / 1048576), "wrong page": .safety.wrong_page_accesses}' \
    "${churn[@]}" --modes "$cure=none,$cure=hooks,$cure=notify,$cure=remap,$cure=reserve,reg_mr,odp"
  flip 'notify is within 2% of hooks' 'map(.throughput_mb_s) | .[1] > 0.98 * .[0]' pin_cache.notice 0.3 1000 us \
    "${churn[@]}" --modes "$cure=hooks,$cure=notify"
  flip 'remap is faster than notify' 'map(.throughput_mb_s) | .[1] > .[0]' firmware.SYNC_TPT.base 1 1000 us \
    "${churn[@]}" --modes "$cure=notify,$cure=remap"
}

question_10() {
  local modes=(--modes 'reg_phys_mr,mw,mw:workload.layout=contiguous') faster='map(.throughput_mb_s) | .[1] > .[0]'
  local range='{"or from": ([.ranges[].low] | min // "-"), "to": ([.ranges[].high] | max // "-")}'
  table "$rate" "${modes[@]}" "${loaded[@]}"
  table "$speed" "${modes[@]}" "${alone[@]}"
  table "$rate" --modes reg_phys_mr,mw "${loaded[@]}" --size 4KiB
  table "{\"MB/s\": .throughput_mb_s} + $range" --modes reg_phys_mr,mw "${loaded[@]}" --set workload.connections=8
  flip 'Scattered and under load, windows are faster' "$faster" bind.dma_flush 0.1 50 us --modes reg_phys_mr,mw "${loaded[@]}"
}

question_11() {
  local modes=(--modes 'mw,mw_async') contiguous=(--set workload.layout=contiguous)
  local columns="$speed + {\"deregister us\": .breakdown_us.deregister, \"linger max us\": .safety.linger_us_max}"
  table "$columns" "${modes[@]}" "${alone[@]}"
  table "$columns" "${modes[@]}" "${alone[@]}" "${contiguous[@]}"
  table "$columns" "${modes[@]}" "${loaded[@]}"
  flip 'Alone and scattered, it gains under 15%' 'map(.throughput_mb_s) | .[1] < 1.15 * .[0]' bind.dma_flush 0.1 50 us \
    "${modes[@]}" "${alone[@]}"
}

question_12() {
  local columns='{"MB/s": .throughput_mb_s, "RDMAs/IO": (.counters.chunks / .ios), "server bus %": (.utilization.server_bus * 100), bottleneck}'
  local modes=(--modes 'fmr_pool,all_physical')
  table "$columns" --modes fmr,fmr_pool,all_physical,all_physical:workload.layout=contiguous "${loaded[@]}"
  table "$columns" "${modes[@]}" "${loaded[@]}" --config arbel
  flip 'On Tavor, each further RDMA costs over 0.75 us' 'map(32768 / .throughput_mb_s) | (.[1] - .[0]) / 7 > 0.75' \
    bus.read_latency 250 2000 ns "${modes[@]}" "${loaded[@]}"
}

# update NUMBER ANSWER: replaces the block that follows the page's mark for that question.
update() {
  local page=$root/docs/questions.md text
  text=$(ANSWER=$2 awk -v mark="<!-- answer $1 -->" '
    $0 == mark { print mark "\n```\n" ENVIRON["ANSWER"] "\n```"; fences = 2; next }
    fences { fences -= $0 == "```"; next }
    1' "$page")
  echo "$text" >"$page"
}

fail() {
  echo "questions.sh: $1" >&2
  exit 2
}

command -v jq >/dev/null || fail "jq is not installed"
command -v "$hcasim" >/dev/null || fail "there is no $hcasim; run scripts/build, or set HCASIM"
updating=false
[[ ${1:-} != --update ]] || { updating=true && shift; }
(($# > 0)) || set -- {1..12}
for number in "$@"; do
  [[ $number =~ ^([1-9]|1[0-2])$ ]] || fail "there is no question '$number'; they go from 1 to 12"
  answer=$("question_$number")
  if $updating; then update "$number" "$answer"; else printf '== %s\n%s\n\n' "$number" "$answer"; fi
done

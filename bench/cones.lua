-- For wrk: asks for the paths that a file lists, in turn, and prints the rate and two latencies in microseconds.
local requests, at = {}, 0

function init(args)
  for path in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
end

function request()
  at = at % #requests + 1
  return requests[at]
end

function done(summary, latency)
  local e = summary.errors
  local failed = e.connect + e.read + e.write + e.status + e.timeout
  print(summary.requests / summary.duration * 1e6, latency:percentile(50), latency:percentile(99), failed)
end

-- busted's output handler: a line for each file, then the reasons, then the totals.
return function(options)
  local busted = require "busted"
  local base = require "busted.outputHandlers.base"()
  local passed, skipped, problems, reasons = 0, 0, {}, {}
  local broken, failed, counted = {}, 0, 0

  local function on_problem(element, _, message, trace)
    failed = failed + (broken[element] and 0 or 1)
    broken[element] = true
    local where = element.trace and element.trace.short_src or element.name
    local detail = options.verbose and trace and trace.traceback or ""
    problems[#problems + 1] =
      ("FAILED %s: %s\n%s%s\n"):format(where, base.getFullName(element), message, detail)
  end

  local function on_pending(_, _, reason)
    reason = (reason or "not written"):gsub("^.-:%d+: ", "")
    reasons[reason] = (reasons[reason] or 0) + 1
  end

  local function on_spec_end(spec, _, status)
    if broken[spec] then return end
    if status == "pending" then skipped = skipped + 1 else passed = passed + 1 end
  end

  local function on_file_start(file)
    counted = passed
    io.write(("%-44s"):format(file.name)):flush()
  end

  local function on_file_end(file)
    io.write(("%4d ok %6.1f s\n"):format(passed - counted, file.duration)):flush()
  end

  local function on_exit()
    for _, problem in ipairs(problems) do
      io.write("\n", problem)
    end
    io.write "\n"
    for reason, count in pairs(reasons) do
      io.write(("skipped %d: %s\n"):format(count, reason))
    end
    io.write(("%d passed, %d failed%s\n"):format(passed, failed,
      skipped > 0 and (", %d skipped"):format(skipped) or "")):flush()
    -- busted would exit with the number of failures, and 256 of them would read as none.
    if failed > 0 then os.exit(1, true) end
  end

  local function subscribe()
    for channel, listener in pairs{
      [{"failure"}] = on_problem,
      [{"error"}] = on_problem,
      [{"pending"}] = on_pending,
      [{"test", "end"}] = on_spec_end,
      [{"file", "start"}] = on_file_start,
      [{"file", "end"}] = on_file_end,
      [{"exit"}] = on_exit,
    } do
      busted.subscribe(channel, function(...)
        listener(...)
        return nil, true
      end)
    end
  end

  return {subscribe = subscribe}
end

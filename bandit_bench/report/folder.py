def report_own(runs, out): pass

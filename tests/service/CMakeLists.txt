# daemon/support; the folder of that name here holds what tests share.
strikeflow_tests(service LINK strikeflow_support)

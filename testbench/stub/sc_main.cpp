extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

#ifdef HCASIM_SANITIZE
// SystemC 2.3.4 tells ASan to free the wrong fake stack when a thread ends, so ASan must not use them.
// NOLINTNEXTLINE(bugprone-reserved-identifier): ASan's name.
extern "C" const char* __asan_default_options() { return "detect_stack_use_after_return=0"; }
#endif

extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

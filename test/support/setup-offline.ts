// Node reads these certificates at every start, which takes 40 ms. Only the tests that run npm need them.
delete process.env.NODE_EXTRA_CA_CERTS;

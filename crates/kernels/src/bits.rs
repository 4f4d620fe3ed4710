//! Bit input and output, least significant bit first.

//! Length-limited Huffman codes.

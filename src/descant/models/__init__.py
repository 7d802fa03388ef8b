"""The networks. Each paper has a folder, with its parts under the paper's names."""

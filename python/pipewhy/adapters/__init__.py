"""Sources, which bind data to a logical name, and the adapters that describe and read them.

There is a module for each kind: csv, jsonl, json_document, parquet, avro, pandas, numpy, dask and
enron. See docs/python-sources.md.
"""

from pipewhy.adapters._adapter import Artifact, Capabilities, Coverage, Discovery, Lineage

__all__ = ["Artifact", "Capabilities", "Coverage", "Discovery", "Lineage"]
